#include "ui/slurm_wait.h"

#include "base/background.h"
#include "fabric/filter.h"
#include "fabric/name_map.h"
#include "ui/common/explorer.h"

static bool
lacks_answer(struct explorer *explorer, const char *words)
{
	const struct slurm *slurm = &explorer->session->slurm;
	unsigned misses = slurm->misses;
	const struct fabric *fabric = explorer->fabric;
	struct word_set ids = { 0 };
	struct error unused;

	filter_list_jobs(words, &ids);
	vec_each (id, &ids.words)
		if (!name_map_job_hosts(fabric->names, fabric, (*id)->text, &unused))
			break;
	word_set_free(&ids);
	return slurm->misses != misses;
}

bool
slurm_wait_start(struct explorer *explorer, const char *words, const struct view *view,
		 resume_fn *resume)
{
	struct slurm_wait *wait = explorer->slurm_wait;
	bool must_wait = lacks_answer(explorer, words);

	if (must_wait || wait->resume == resume) {
		free(wait->words);
		*wait = (struct slurm_wait){ 0 };
	}
	if (must_wait) {
		*wait = (struct slurm_wait){ xstrdup(words), resume, view };
		explorer_say(explorer, TONE_PLAIN, "Asking Slurm about %s.", words);
	}
	return must_wait;
}

bool
slurm_wait_for_line(struct explorer *explorer, const char *words, const char *line,
		    resume_fn *resume)
{
	if (!slurm_wait_start(explorer, words, NULL, resume))
		return false;
	free(explorer->slurm_wait->words);
	explorer->slurm_wait->words = xstrdup(line);
	return true;
}

int64_t
slurm_wait_tick(struct explorer *explorer)
{
	struct slurm_wait wait = *explorer->slurm_wait;

	if (!wait.words)
		return INT64_MAX;
	if (slurm_is_being_asked(&explorer->session->slurm))
		return system_clock() + BACKGROUND_POLL_US;
	*explorer->slurm_wait = (struct slurm_wait){ 0 };
	text_clear(&explorer->message);
	explorer->dirty = true;
	if (!wait.view || wait.view == explorer->view)
		wait.resume(explorer, wait.words);
	free(wait.words);
	return 0;
}
