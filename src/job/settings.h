/* The options that hold for a whole run, from the command line and from ibdiag.conf. */
#pragma once

#include "base/site_file.h"
#include "live/watch.h"
#include "print/render.h"

enum { HIGHEST_CAP = 1000000 };
enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct settings {
	const char *device; /* or NULL */
	int port;	    /* negative for any */
	struct pace pace;
	struct keys keys;
	const char *key_folder; /* or NULL */
	bool has_m_key_option;
	bool ask_for_m_key; /* -y was not a number */
	bool show_keys;
	bool skip_mellanox_port_info;
	const char *name_map; /* or NULL for the default */

	VEC(const char *) files;
	const char *at; /* the TIME to show of a recording, or NULL */
	bool has_interval_option;
	const char *baseline; /* or NULL */
	const char *scope;    /* a FILTER, or NULL */
	const char *known;    /* or NULL for the default */
	bool demo, demo_if_no_adapter;

	enum format format;
	enum color color;
	bool wire_order; /* of PortInfo, in the explorer */
	bool ascii, trace, help, version;

	struct watch_pace watching;

	struct complaints complaints; /* about ibdiag.conf */
	bool has_terminal;	      /* set it before parsing, for a lone TARGET to count */
	const char *first_target;     /* that the explorer opens on; or NULL */
	struct arena arena;
};

const char *color_word(size_t index); /* NULL after the last */
struct settings settings_default(void);
/* Reads `path`, or the site's ibdiag.conf if there is one and `path` is NULL. */
bool settings_read_config(struct settings *settings, const char *path, struct error *err);
/* Sets a global option by its long name. `value` must outlive the settings. */
bool settings_set(struct settings *settings, const char *name, const char *value,
		  struct error *err);
bool parse_setting(const char *name, const char *value, int least, int most, int *setting,
		   struct error *err);
bool parse_interval(const char *value, int64_t *interval_us, struct error *err);
void settings_free(struct settings *settings);
