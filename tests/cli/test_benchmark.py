from click.testing import CliRunner

from cc_sdk.cli.main import main
from cc_sdk.modelfile import zoo_names


def test_every_model_and_job_is_listed():
    result = CliRunner().invoke(main, ["benchmark", "--size", "64x48", "--repeats", "1"], catch_exceptions=False)
    assert result.exit_code == 0
    assert all(name in result.stdout for name in [*zoo_names(), "estimate from RAW10", "von Kries"])
