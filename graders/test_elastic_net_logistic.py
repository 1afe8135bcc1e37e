"""Practice checks for elastic_net_logistic. Their calls and results are in graders/examples."""

from gradelab import example_checks

test_loss_examples, test_loss_edge_examples = example_checks("logistic_loss", (0.75, 0.25))
test_gradient_examples, test_gradient_edge_examples = example_checks("logistic_gradient", (1.5, 0.5))
test_penalty_examples, test_penalty_edge_examples = example_checks("elastic_net_penalty", (0.5, 0.25))
test_fit_examples, test_fit_edge_examples = example_checks("fit_elastic_net", (1, 0.5))
