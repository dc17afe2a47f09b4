"""The Auto learner. It lies above the other learners, because it tests them."""
