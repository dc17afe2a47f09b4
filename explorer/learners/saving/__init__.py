"""Files of JSON and arrays that keep Stored objects, such as models. Opening one never runs code from it."""
