"""How Fantail's own files are named. This imports nothing, so that the window can offer them at once."""

MODEL_SUFFIX = ".fantail-model"
WORKSPACE_SUFFIX = ".fantail"
