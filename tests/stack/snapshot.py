"""What a host holds, in a form that two moments can be compared by."""

import hashlib
import os
import re
from pathlib import Path

# Templates, our code and the lanes' own files are meant to outlast every site.
_LASTING = re.compile(
    r"wp-content/plugincompass/(template-[^/]+|private-[^/]+/(templates|code|lanes))(/|$)"
)


def snapshot(stack):
    prefix = stack.options.table_prefix
    tables = [name for (name,) in stack.sql("SHOW TABLES") if not name.startswith("pct")]

    def rows(table, columns, condition="1"):
        if prefix + table not in tables:
            return []
        return stack.sql(f"SELECT {columns} FROM {prefix}{table} WHERE {condition} ORDER BY 1")

    return {
        "tables": tables,
        "users": rows("users", "*"),
        "user_meta": rows("usermeta", "*"),
        "sites": rows("blogs", "blog_id, domain, path"),
        "posts": rows("posts", "*"),
        # WordPress adds options and transients as it pleases, so only these are compared.
        "options": rows(
            "options",
            "option_name, option_value",
            "option_name IN ('blogname', 'home', 'siteurl', 'active_plugins', 'template')",
        ),
        "files": _files(stack.path),
    }


def _files(root):
    found = {}
    for parent, folders, files in os.walk(root):
        for name in folders + files:
            path = Path(parent, name)
            relative = str(path)[len(str(root)) + 1 :]
            if not _LASTING.match(relative):
                found[relative] = _digest(path)
    return found


def _digest(path):
    if path.is_symlink():
        return f"link to {path.readlink()}"
    return "folder" if path.is_dir() else hashlib.sha1(path.read_bytes()).hexdigest()
