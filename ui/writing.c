#include "ui/writing.h"

#include <unistd.h>

#include "base/replacement.h"
#include "print/render.h"
#include "ui/batch.h"
#include "ui/common/page.h"
#include "ui/pane/pane_query.h"

static bool
has_suffix(const char *path, const char *suffix)
{
	return strrchr(path, '.') && !strcmp(strrchr(path, '.'), suffix);
}

static enum format
format_of(const char *path)
{
	if (has_suffix(path, ".json"))
		return FORMAT_JSON;
	return has_suffix(path, ".csv") ? FORMAT_CSV : FORMAT_TEXT;
}

static bool
write_page(void *context, FILE *to_parent, struct error *err)
{
	const struct page_write *write = context;
	struct replacement file;

	if (!replacement_open(&file, write->path, err))
		return false;
	/* For the parent to remove, should this process be killed. */
	fputs(file.temporary ? file.temporary : "", to_parent);
	fflush(to_parent);

	struct printer printer = { file.stream, format_of(write->path), CHARSET_FILE,
				   .query = &write->page->pane.query };

	if (write->page->explorer->session->settings.show_keys)
		replacement_keep_private(&file);
	if (render_report(&printer, write->page->pane.report, err))
		return replacement_commit(&file, err);
	replacement_abandon(&file);
	return false;
}

static bool
is_at_work(const struct page *page)
{
	/* A finished report too reads the model, as its rows are written. */
	return page->job &&
	       (page->state == RUN_WAITING || page->state == RUN_BUSY || page_awaits_seek(page));
}

static bool
start_writer(struct page_write *write, struct error *err)
{
	const struct page *page = write->page;
	enum format format = format_of(write->path);

	if (page->state == RUN_FAILED || !page->pane.report ||
	    !render_keeps_anything(format, page->pane.report))
		return fail(err, ERROR_INPUT, "there is nothing here to write%s",
			    format == FORMAT_TEXT ? "" : " in that format");
	write->is_filtered = page->pane.filter && pane_query_table(&page->pane);
	background_start(&write->writer, write_page, write);
	return true;
}

/* False if it cannot be written. Leaves write->page set while the page is still at work. */
static bool
begin_when_whole(struct explorer *explorer, struct page_write *write, struct error *err)
{
	struct page *page = write->page;

	if (page != view_page(explorer->view))
		return fail(err, ERROR_INPUT,
			    "%s was not written: the page was left before it had its answer",
			    write->path);
	page_tick(page);
	if (is_at_work(page))
		return true;

	bool ok = start_writer(write, err);

	write->page = NULL;
	return ok;
}

static void
page_write_free(struct page_write *write)
{
	struct error unused;

	if (background_has_begun(&write->writer) && !background_finish(&write->writer, &unused))
		unlink(text_string(&write->writer.output));
	background_free(&write->writer);
	free(write->path);
}

bool
writing_start(struct explorer *explorer, const char *path, struct error *err)
{
	struct page_write write = { .page = view_page(explorer->view) };

	if (!write.page)
		return fail(err, ERROR_INPUT, "there is nothing here to write");
	if (has_suffix(path, ".pcap"))
		return fail(err, ERROR_INPUT,
			    "`trace FILE` saves a capture; this writes text, JSON or CSV");
	write.path = xstrdup(path);
	if (!begin_when_whole(explorer, &write, err)) {
		page_write_free(&write);
		return false;
	}
	explorer_say(explorer, TONE_PLAIN, "Writing %s%s.", path,
		     write.page ? " as soon as this page has its answer" : "");
	vec_push(&explorer->writing->pages, write);
	return true;
}

/* Returns whether there is more to do. */
static bool
advance(struct explorer *explorer, struct page_write *write)
{
	struct error err;
	bool ok = !write->page || begin_when_whole(explorer, write, &err);

	if (ok && (write->page || !background_has_ended(&write->writer)))
		return true;
	if (ok && background_finish(&write->writer, &err)) {
		explorer_say(explorer, TONE_GOOD, "Wrote %s%s.", write->path,
			     write->is_filtered ? ", with only the rows that the filter keeps"
						: "");
	} else {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
		explorer->writing->quits_after = false;
	}
	page_write_free(write);
	return false;
}

typedef VEC(struct page *) page_list;

static void
list_writing_commands(struct explorer *explorer, page_list *pages)
{
	vec_each (view, &explorer->retired)
		vec_push(pages, view_page(*view));
	vec_each (step, &explorer->trail)
		if (!explorer_is_tab(explorer, step->view))
			vec_push(pages, view_page(step->view));
	if (!explorer_is_tab(explorer, explorer->view))
		vec_push(pages, view_page(explorer->view));
	vec_keep(page, pages, page_is_writing(*page));
}

static int64_t
tick_command(struct explorer *explorer, struct page *page)
{
	int64_t due_us = page_tick(page);

	if (page->state == RUN_FAILED) {
		explorer_say(explorer, TONE_ERROR, "%s", page->job->err.message);
		explorer->writing->quits_after = false;
	} else if (page->has_finished && page != view_page(explorer->view)) {
		explorer_say(explorer, TONE_GOOD, "Finished: %s", page->title);
	}
	return page_is_writing(page) ? due_us : 0;
}

int64_t
writing_tick(struct explorer *explorer)
{
	struct writing *writing = explorer->writing;
	page_list commands = { 0 };

	vec_keep(write, &writing->pages, advance(explorer, write));

	int64_t due_us = writing->pages.count ? system_clock() + BACKGROUND_POLL_US : INT64_MAX;

	list_writing_commands(explorer, &commands);
	vec_each (page, &commands) {
		int64_t next_us = tick_command(explorer, *page);

		due_us = MIN(due_us, next_us);
	}
	if (writing->quits_after && !writing->pages.count && !commands.count) {
		explorer->quitting = true;
		due_us = 0;
	}
	vec_free(&commands);
	return due_us;
}

void
writing_quit(struct explorer *explorer)
{
	struct writing *writing = explorer->writing;
	page_list commands = { 0 };

	list_writing_commands(explorer, &commands);
	explorer->quitting = writing->quits_after || (!commands.count && !writing->pages.count);
	writing->quits_after = true;
	if (!explorer->quitting)
		explorer_say(explorer, TONE_WARNING,
			     "Quitting once %s is written. q quits now, and any other key stays.",
			     commands.count ? job_argument(commands.items[0]->job, 0)
					    : writing->pages.items[0].path);
	vec_free(&commands);
}

static void
tell_dropped(struct explorer *explorer, const char *path)
{
	struct text message = { 0 };

	text_printf(&message, "%s was not written, since the explorer was left first", path);
	batch_complain(&explorer->session->settings, message.data);
	text_free(&message);
}

void
writing_end(struct explorer *explorer)
{
	page_list commands = { 0 };
	struct error err;

	list_writing_commands(explorer, &commands);
	vec_each (page, &commands) {
		struct job *job = (*page)->job;

		if (!background_has_begun(&job->background))
			tell_dropped(explorer, job_argument(job, 0));
		else if (!background_finish(&job->background, &err))
			batch_complain(&explorer->session->settings, err.message);
	}
	vec_each (write, &explorer->writing->pages) {
		if (write->page)
			tell_dropped(explorer, write->path);
		else if (!background_finish(&write->writer, &err))
			batch_complain(&explorer->session->settings, err.message);
		page_write_free(write);
	}
	vec_free(&commands);
	vec_free(&explorer->writing->pages);
}
