#include "store/recording/packing.h"

#include <zlib.h>

#include "base/memory.h"
#include "mad/bits.h"

enum { CRC_SIZE = 4, COUNT_BITS = 24, HEADER_SIZE = CRC_SIZE + COUNT_BITS / 8 * PACK_KINDS };
enum { WINDOW_BITS = -15 /* raw deflate */, MOST_NUMBERS = 1 << 18 };

static void
put_bits(struct packer *packer, uint64_t value, unsigned count)
{
	packer->held |= (value & ((UINT64_C(1) << count) - 1)) << packer->held_bits;
	for (packer->held_bits += count; packer->held_bits >= 8; packer->held_bits -= 8) {
		text_add_char(&packer->bits, (char)packer->held);
		packer->held >>= 8;
	}
}

void
pack(struct packer *packer, enum column_kind kind, uint64_t number, uint64_t scale)
{
	unsigned length = bit_length(number);
	unsigned code = number ? 1 + (length - 1 - bit_length(scale)) % 64 : 0;

	text_add_char(&packer->lengths[kind], (char)code);
	if (length > 1)
		put_bits(packer, number, MIN(length - 1, 32));
	if (length > 33)
		put_bits(packer, number >> 32, length - 33);
}

/* Each column is a block of its own, so that it gets its own Huffman code. */
static void
deflate_column(z_stream *stream, const struct text *column, int flush, struct text *out)
{
	size_t room = deflateBound(stream, column->length) + 64;

	stream->next_in = (Bytef *)column->data;
	stream->avail_in = (uInt)column->length;
	stream->next_out = (Bytef *)text_extend(out, room);
	stream->avail_out = (uInt)room;
	deflate(stream, flush);
	text_truncate(out, out->length - stream->avail_out);
}

void
packer_finish(struct packer *packer, struct text *out)
{
	z_stream stream = { 0 };

	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, 8, Z_RLE) != Z_OK)
		out_of_memory();
	text_clear(out);
	text_repeat(out, 0, HEADER_SIZE);
	for (unsigned kind = 0; kind < PACK_KINDS; kind++) {
		struct text *column = &packer->lengths[kind];

		bits_set((uint8_t *)out->data + CRC_SIZE, kind * COUNT_BITS, COUNT_BITS,
			 column->length);
		deflate_column(&stream, column, kind + 1 < PACK_KINDS ? Z_BLOCK : Z_FINISH, out);
		text_free(column);
	}
	deflateEnd(&stream);
	put_bits(packer, 0, 7);
	text_add_bytes(out, packer->bits.data, packer->bits.length);
	bits_set((uint8_t *)out->data, 0, 32,
		 crc32(0, (const Bytef *)out->data + CRC_SIZE, (uInt)(out->length - CRC_SIZE)));
	text_free(&packer->bits);
	*packer = (struct packer){ 0 };
}

void
unpacker_start(struct unpacker *unpacker, const uint8_t *bytes, size_t size)
{
	size_t total = 0;

	*unpacker = (struct unpacker){ .buffer = unpacker->buffer, .damaged = true };
	if (size < HEADER_SIZE ||
	    bits_get(bytes, 0, 32) != crc32(0, bytes + CRC_SIZE, (uInt)(size - CRC_SIZE)))
		return;
	for (unsigned kind = 0; kind < PACK_KINDS; kind++)
		total += bits_get(bytes + CRC_SIZE, kind * COUNT_BITS, COUNT_BITS);
	if (total > MOST_NUMBERS)
		return;
	text_clear(&unpacker->buffer);

	/* The bits follow the lengths, with room to read a whole word at the last of them. */
	uint8_t *at = (uint8_t *)text_extend(&unpacker->buffer, total + size + 16);
	z_stream stream = { .next_in = (Bytef *)bytes + HEADER_SIZE,
			    .avail_in = (uInt)(size - HEADER_SIZE),
			    .next_out = at,
			    .avail_out = (uInt)total + 1 };

	if (inflateInit2(&stream, WINDOW_BITS) != Z_OK)
		out_of_memory();

	int code = inflate(&stream, Z_FINISH);

	inflateEnd(&stream);
	if (code != Z_STREAM_END || stream.total_out != total)
		return;
	for (unsigned kind = 0; kind < PACK_KINDS; kind++) {
		unpacker->next[kind] = at;
		unpacker->end[kind] = at +=
			bits_get(bytes + CRC_SIZE, kind * COUNT_BITS, COUNT_BITS);
	}
	unpacker->bits = memcpy(at, stream.next_in, stream.avail_in);
	memset(at + stream.avail_in, 0, 16);
	unpacker->bit_count = (size_t)stream.avail_in * 8;
	unpacker->damaged = false;
}
