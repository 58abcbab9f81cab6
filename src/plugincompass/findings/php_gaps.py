"""Fatal errors that come from what the host's PHP lacks or forbids."""

import re

from plugincompass.findings.php_messages import Cause, PhpMessage
from plugincompass.findings.records import Fatal
from plugincompass.models.problems import HostError

_MISSING = (Cause.UNDEFINED_FUNCTION, Cause.UNDEFINED_CLASS, Cause.UNDEFINED_CONSTANT)
# Extensions that hosts commonly have, so that a plugin may fairly count on them.
_EXTENSIONS = {
    "gd": r"image(create|png|jpeg|gif|webp|destroy|copy|color|string|fill|ttf|s[xy]$|line|rotate)"
    r"\w*|gd_info",
    "mysqli": r"mysqli(_\w+)?",
    "mbstring": r"mb_(str|substr|convert|detect|check|internal|split|ereg|encode|decode|ord|chr)"
    r"\w*|MB_CASE_\w+",
    "curl": r"curl_(init|setopt|setopt_array|exec|multi_init|version)|CURLOPT_\w+|CURLFile",
    "intl": r"NumberFormatter|IntlDateFormatter|Collator|Normalizer|Transliterator|Locale"
    r"|idn_to_(ascii|utf8)|transliterator_\w+|normalizer_\w+",
    "bcmath": r"bc(add|sub|mul|div|comp|mod|pow|sqrt|scale)",
    "zip": "ZipArchive",
    "soap": "SoapClient|SoapHeader",
    "imagick": "Imagick",
    "gmp": r"gmp_\w+",
    "exif": r"exif_(read_data|imagetype)",
    "gettext": r"_|gettext|bindtextdomain",
    "dom": "DOMDocument|DOMXPath",
    "simplexml": "SimpleXMLElement|simplexml_load_(string|file)",
    "xmlwriter": "XMLWriter",
    "iconv": r"iconv(_\w+)?",
    "fileinfo": "finfo|finfo_open|mime_content_type",
    "calendar": "cal_days_in_month|easter_date|CAL_GREGORIAN",
}
# What an extension can be built without.
_OPTIONAL_PARTS = re.compile(
    r"image(createfrom)?(jpeg|png|webp|avif|xpm)|imagettf(text|bbox)|mysqli_stmt_get_result"
    r"|mysqli_fetch_all|mb_split|mb_eregi?(_match|_replace(_callback)?|_search\w*)?"
)


def refuse_if_php_lacks_it(fatal: Fatal, php: PhpMessage) -> None:
    if php.cause not in _MISSING:
        return
    # A class in a namespace is no extension's, but PHP looks for a function in both places.
    name = php.name if php.cause is Cause.UNDEFINED_CLASS else php.short_name
    if name.lower() in re.findall(r"\w+", fatal.disabled.lower()):
        raise HostError(
            "function_disabled",
            f"{name}() was called, and this host's PHP has disabled it.",
            "Remove it from disable_functions in the host's php.ini, or test on another host.",
        )
    for extension, names in _EXTENSIONS.items():
        is_absent = extension not in fatal.extensions
        if re.fullmatch(names, name) and (is_absent or _OPTIONAL_PARTS.fullmatch(name)):
            lack = "the" if is_absent else "that part of the"
            raise HostError(
                "missing_extension",
                f"The plugin uses {name}, and this host's PHP lacks {lack} {extension} extension.",
                f"Install a PHP with {extension} (on Debian: apt install php-cli php-fpm php-mysql "
                f"php-sqlite3 php-mbstring php-curl php-xml php-zip php-gd php-intl php-{extension}) "
                "and run again.",
            )
