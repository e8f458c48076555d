"""One column at a time: what its cells say, which role it has, and how it is encoded."""
