/* The JSON renderer's one export besides render_json(). */
#pragma once

/* A JSON string of untrusted bytes, or null for NULL. */
struct json_object *json_text(const char *string);
