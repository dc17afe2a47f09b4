from explorer.core.progress import Progress
from explorer.filters.registry import recipe


def prepared(data, *specs):
    return recipe(*specs).fit(data).data


def replayed(data, new, *specs):
    """New rows, after steps that were fitted to `data`."""
    return recipe(*specs).fit(data).transform.apply(new, Progress())


def names(data):
    return [attribute.name for attribute in data.attributes]


def texts(data, name):
    index = data.schema.index(name)
    return [data.attributes[index].text(value) for value in data.column(index)]
