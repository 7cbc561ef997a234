/* The JSON renderer's one export besides render_json(). */
#pragma once

#include <stdint.h>

/* A JSON string of untrusted bytes, or null for NULL. */
struct json_object *json_text(const char *string);

struct json_object *json_number(uint64_t number);
