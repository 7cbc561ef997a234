/* How much a file may hold. doc/files.md states the same. */
#pragma once

enum {
	LARGEST_FABRIC_FILE = 512 << 20, /* bytes, after decompression too */
	MOST_FILE_NODES = 100000,
	MOST_FILE_PORTS = 2000000,
	MOST_FILE_RECORDS = 12000000, /* attributes, and blocks of tables */
	LONGEST_LABEL = 32,
};
