"""The pruning methods: pessimistic (C4.5), reduced-error, and cost-complexity (CART)."""
