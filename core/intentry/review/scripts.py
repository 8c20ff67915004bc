"""Joins the page's JavaScript modules into one script, so that a policy can allow it by its hash.

It knows only what the page and Preact use: named imports and exports, with no cycle.
"""

import json
import posixpath
import re
from collections.abc import Callable

_PACKAGES = {"preact": "vendor/preact.js", "preact/hooks": "vendor/hooks.js"}
_IMPORT = re.compile(r'^import\s*\{([^}]*)\}\s*from\s*"([^"]+)";', re.MULTILINE)
_EXPORTED_DECLARATION = re.compile(
    r"^export (?=(?:async )?(?:function|const|class) (\w+))", re.MULTILINE
)
_EXPORT_LIST = re.compile(r"\bexport\{([^}]*)\};")
_SOURCE_MAP = re.compile(r"^//# sourceMappingURL=.*", re.MULTILINE)


def linked(entry: str, read: Callable[[str], str]) -> str:
    """The module at `entry`, after all that it imports. Each keeps a scope of its own."""
    modules: dict[str, str] = {}

    def add(path: str) -> None:
        def bind(found: re.Match[str]) -> str:
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
            if (other := _PACKAGES.get(found[2], beside)) not in modules:
                add(other)
            return f"const {{{found[1].replace(' as ', ': ')}}} = modules[{json.dumps(other)}];"

        source = _IMPORT.sub(bind, _SOURCE_MAP.sub("", read(path)))
        exports = _EXPORTED_DECLARATION.findall(source)
        for names in _EXPORT_LIST.findall(source):
            exports += (": ".join(reversed(name.split(" as "))) for name in names.split(","))
        body = _EXPORT_LIST.sub("", _EXPORTED_DECLARATION.sub("", source))
        modules[path] = (
            f"modules[{json.dumps(path)}] = (() => {{\n{body}\n"
            f"return {{{', '.join(exports)}}};\n}})();\n"
        )

    add(entry)
    return '"use strict";\nconst modules = {};\n' + "".join(modules.values())
