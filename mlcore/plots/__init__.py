"""The figures that pages, reports and notebooks share, and the tables behind them."""
