from explorer.core.random import generator, next_below, next_real, next_signed, permutation


def test_shuffle_equals_wekas():
    assert permutation(generator(1), 10).tolist() == [6, 9, 7, 8, 4, 2, 0, 3, 1, 5]


def test_draws_equal_javas():
    assert next_signed(generator(42)) == -1170105035
    assert next_real(generator(42)) == 0.7275636800328681


def test_draws_in_the_incomplete_last_run_are_made_again():
    bound = 2**30 + 1
    raw, bounded = generator(3), generator(3)
    bits = [(next_signed(raw) % 2**32) >> 1 for _ in range(40)]
    kept = [drawn for drawn in bits if drawn < bound]
    assert len(kept) < len(bits)
    assert [next_below(bounded, bound) for _ in kept] == kept
