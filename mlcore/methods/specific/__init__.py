"""The parts of the methods that make or select features for each label."""
