"""Practice checks for ridge_selection. Their calls and results are in graders/examples."""

from gradelab import example_checks

test_polynomial_examples, test_polynomial_edge_examples = example_checks("polynomial_features", (0.25, 0.25))
test_standardize_examples, test_standardize_edge_examples = example_checks("standardize", (0.5, 0.25))
test_fit_examples, test_fit_edge_examples = example_checks("fit_ridge", (0.5, 0.25))
test_rmse_examples, test_rmse_edge_examples = example_checks("rmse", (0.25, 0.25))
test_cross_validate_examples, test_cross_validate_edge_examples = example_checks("cross_validate", (1.5, 0.5))
test_choose_examples, test_choose_edge_examples = example_checks("choose_lam", (0.25, 0.25))
