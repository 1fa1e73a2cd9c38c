"""The entry point: finds a subcommand's module and turns errors into one line."""

import importlib
import io
import sys
from typing import Any

import click

from cc_sdk.cli.quiet import hide_litert_banner
from cc_sdk.errors import CCError, memory_message
from cc_sdk.packages import needing_packages

COMMANDS = ("estimate", "balance", "export", "camera", "models", "data", "train", "evaluate", "reproduce", "benchmark")
_RUN_MODELS = ("estimate", "balance", "export", "models", "evaluate", "benchmark")


class _Commands(click.Group):
    """Imports only the subcommand that runs, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        return importlib.import_module(f"cc_sdk.cli.commands.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # A console or a pipe may lack some characters of a file's name. Standard error escapes them already.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with needing_packages("This command"):
                return super().invoke(ctx)
        except CCError as error:
            raise click.ClickException(" ".join(str(error).split())) from error
        except Exception as error:
            if message := memory_message(error):
                raise click.ClickException(message) from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cc-sdk")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Auto white balance for any camera."""
    if str(ctx.invoked_subcommand).lower() in _RUN_MODELS:
        hide_litert_banner()
