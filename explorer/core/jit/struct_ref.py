"""Passing a named tuple from kernel to kernel by its address.

numba passes a tuple field by field, and an array as seven words, so passing a few dozen arrays
takes longer than finding the split of a small node.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model

from explorer.core.jit.intrinsics import intrinsic


class _Reference(types.Type):
    def __init__(self, named: Any) -> None:
        self.named = named
        super().__init__(f"Reference({named})")

    def field(self, name: str) -> Any:
        own = self.named[self.named.fields.index(name)]
        return _Reference(own) if isinstance(own, types.BaseNamedTuple) else own


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, manager[reference.named].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        return reference.field(name) if name in reference.named.fields else None


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    field, own = (
        reference.field(name),
        cgutils.gep_inbounds(builder, address, 0, reference.named.fields.index(name)),
    )
    return (
        own
        if isinstance(field, _Reference)
        else impl_ret_borrowed(context, builder, field, builder.load(own))
    )


@intrinsic(lambda named: named)
def by_reference(typing_context: Any, named: Any) -> Any:
    """Stands for the tuple until the calling kernel returns.

    A field is fetched each time that it is named, so a hot loop should take its arrays beforehand.
    """
    return _Reference(named)(named), lambda context, builder, _, given: cgutils.alloca_once_value(
        builder, *given
    )
