"""The learners. Each takes a `Lesson`, and gives a frozen recommender or classifier."""
