"""Makes `pytest graders` grade by itself. A course turns it on with `-p gradelab.plugin`."""

from collections.abc import Generator

import pytest

from gradelab.errors import GraderFault, InputError

pytest_plugins = ["gradelab.grading.fixtures"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gradelab")
    group.addoption("--submission", metavar="DIR", help="the folder of answers (default: exercises)")
    group.addoption("--seed", type=int, default=0, help="the seed of the checks' inputs (default: 0)")
    group.addoption("--in-process", action="store_true", help="import the answers unconfined, to debug them")
    group.addoption("--unconfined", action="store_true", help="run the answers in ordinary processes")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("json_report", True):  # Scores come from its record, saved or not.
        config.option.json_report, config.option.json_report_file = True, None


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
    from gradelab.grading.check import locate

    # Taken before -k and its kin deselect any, so that a check's id does not depend on the selection.
    collected = [item for item in items if isinstance(item, pytest.Function) and locate(item.path)]
    yield
    if collected and not config.option.collectonly:
        from gradelab.grading.standalone import StandaloneRun

        try:
            config.pluginmanager.register(StandaloneRun(config, collected, items))
        except InputError as error:
            raise pytest.UsageError(str(error)) from error
        except GraderFault as fault:
            pytest.exit(str(fault), fault.exit_status)
