from explorer.learners.trees.structure.conditions import value_words as value_words
