"""The methods that find Shapley values. `contributions.py`, beside this folder, chooses among them."""
