#include "fabric/qos/sa_path.h"

#include "mad/bits.h"

static uint64_t
key_of(struct path_question question)
{
	uint64_t sl = question.names_sl ? question.sl + 1U : 0;

	return sl << 48 | (uint64_t)question.from_lid << 32 | (uint64_t)question.to_lid << 16 |
	       question.partition;
}

struct sa_path *
sa_path_find(const struct fabric *fabric, struct path_question question)
{
	return map_get(&fabric->sa_paths_by_question, key_of(question));
}

struct sa_path *
sa_path_place(struct fabric *fabric, struct path_question question)
{
	struct sa_path *path = sa_path_find(fabric, question);

	if (path)
		return path;
	path = arena_alloc(&fabric->arena, sizeof *path);
	path->question = question;
	map_put(&fabric->sa_paths_by_question, key_of(question), path);
	vec_push(&fabric->sa_paths, path);
	return path;
}

const uint8_t *
sa_path_record(const struct sa_path *path)
{
	return path && path->tried_at_us && path->outcome == OUTCOME_ANSWERED ? path->record : NULL;
}

int
sa_path_sl(const struct sa_path *path)
{
	return sa_path_record(path) ? (int)bits_get(path->record, PATH_RECORD_SL) : -1;
}

bool
sa_path_is_refused(const struct sa_path *path)
{
	return path && path->outcome == OUTCOME_REFUSED;
}

bool
sa_path_is_unanswered(const struct sa_path *path)
{
	return path && path->outcome != OUTCOME_ANSWERED && path->outcome != OUTCOME_REFUSED;
}

uint16_t
sa_path_sls(const struct sa_path *path)
{
	if (sa_path_record(path))
		return (uint16_t)(1 << sa_path_sl(path));
	return sa_path_is_refused(path) ? path->dropped_sls : 0;
}

static unsigned
partition_of(const struct sa_path *path)
{
	if (sa_path_record(path))
		return bits_get(path->record, PATH_RECORD_PKEY) & PKEY_BASE;
	return path->question.partition;
}

uint16_t
sa_path_usual_sls(const struct fabric *fabric, unsigned partition)
{
	uint16_t usual = 0;

	vec_each (path, &fabric->sa_paths) {
		uint16_t sls = sa_path_sls(*path);

		if (!sls || partition_of(*path) != partition)
			continue;
		if (usual && usual != sls)
			return 0;
		usual = sls;
	}
	return usual;
}
