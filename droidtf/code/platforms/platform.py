"""What the languages that run in one place share: a dialect, and the meanings of their libraries."""

from collections.abc import Callable, Sequence
from functools import cached_property

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.dialect import Dialect
from droidtf.code.platforms.listed_calls import register_listed
from droidtf.core import registry
from droidtf.core.records import Record


class Platform(Record, dict=True):
    name: str
    dialect: Dialect
    own_libraries: Sequence[Callable[[ApiTable], None]]

    @cached_property
    def apis(self) -> ApiTable:
        """Its own libraries, then what each runtime's `calls_NAME` module and descriptor name."""
        apis = ApiTable()
        runtimes = (module.register for module in registry.modules_named(f"calls_{self.name}"))
        for register in (*self.own_libraries, *runtimes):
            register(apis)
        register_listed(apis, self.name)
        return apis
