"""A choice with no branch, for kernels."""

from typing import Any

from numba.extending import intrinsic


@intrinsic
def pick(typing_context: Any, condition: Any, first: Any, second: Any) -> Any:
    """`first if condition else second`, where the processor cannot guess which: LLVM would make a branch."""
    common = typing_context.unify_types(first, second)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return common(condition, common, common), generate
