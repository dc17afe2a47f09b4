"""The parts of REPTree that it does not share with other trees."""
