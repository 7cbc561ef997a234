/* The cache of route hints. The checksum is put right, or no input would get past it. */
#include "locate/hints.h"

#include "fabric/reach.h"
#include "mad/bits.h"
#include "tests/fuzz/fuzzer.h"

void
fuzz_hints(const uint8_t *data, size_t size)
{
	struct text file = { 0 };
	struct roster hints = { 0 };
	struct directed_route route;
	uint8_t checksum[8] = { 0 };

	bits_set(checksum, 0, 64, hash_bytes(0, data, size));
	text_add_bytes(&file, data, size);
	text_add_bytes(&file, checksum, sizeof checksum);
	hints_read(&hints, NULL, (const uint8_t *)file.data, file.length);
	if (hints.fabric)
		each_node (node, hints.fabric)
			each_port (port, node)
				if (route_to(hints.fabric, port, &route))
					require(route.hops <= MOST_HOPS, "a route is too long");
	roster_free(&hints);
	text_free(&file);
}
