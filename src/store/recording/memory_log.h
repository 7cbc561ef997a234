/* A way for SQLite to change a file on a disk that has no room for its log. */
#pragma once

/*
 * Returns the options for database_connect(). That connection reads the write-ahead log from disk
 * once, and adds to it only in memory. So it must lock all others out, and a crash in the middle
 * of its checkpoint damages the file.
 */
const char *memory_log_options(void);
