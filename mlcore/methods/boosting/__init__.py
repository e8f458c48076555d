"""The parts that MLL-BCT, its cross-fitted form and BR-XGBoost are built from."""
