/* The keys of each port, from the files in which OpenSM keeps them. */
#pragma once

#include "base/site_file.h"
#include "fabric/fabric.h"

struct key_files;

/* NULL on failure. A `folder` of NULL is OpenSM's own, which need not exist or be readable. */
struct key_files *key_files_open(const char *folder, struct complaints *complaints,
				 struct error *err);
void key_files_free(struct key_files *files);

/* In all of these, `files` may be NULL. This reads them again if need be; true if they differ. */
bool key_files_changed(struct key_files *files);
/* Gives the question the key that its class needs at that port, if one is listed. */
void key_files_apply(const struct key_files *files, uint64_t port_guid, struct question *question);
/* Where a PM_Key goes in a MAD is not published, so it is never sent; it only explains silence. */
bool key_files_list_pm_key(const struct key_files *files, const struct port *port);
/* The GUID of the port at the far end, as the SM last saw it; 0 if it is not listed. */
uint64_t key_files_neighbor(const struct key_files *files, const struct port *port);
