"""Names that a sound site may lack: those of PHP's extensions, and of well-known other software."""

import re
from collections.abc import Sequence

_EXTENSIONS = {
    "apcu": r"apcu?_\w+|APCU?Iterator",
    "bcmath": r"bc(add|sub|mul|div|divmod|comp|mod|pow|powmod|sqrt|scale|round|floor|ceil)",
    "bz2": r"bz(open|close|read|write|compress|decompress)",
    "calendar": r"cal_\w+|easter_\w+|jd\w+|\w+tojd",
    "ctype": r"ctype_\w+",
    "curl": r"curl\w+",
    "dom": r"DOM\w+|XML_\w+_NODE",
    "exif": r"exif_\w+",
    "fileinfo": r"finfo\w*|mime_content_type|FILEINFO_\w+",
    "ftp": r"ftp_\w+",
    "gd": r"image[a-z0-9]+|gd_\w+|IMG_\w+|GdImage",
    "gettext": r"_|d?c?n?gettext|(bind_?)?textdomain\w*",
    "gmp": r"gmp\w*",
    "iconv": r"iconv\w*",
    "imagick": r"[IG]magick\w*",
    "imap": r"imap_\w+",
    "intl": r"Intl\w+|(Number|Message)Formatter|Collator|Normalizer|Transliterator|Locale|UConverter"
    r"|ResourceBundle|Spoofchecker|(idna?|transliterator|normalizer|grapheme|numfmt|datefmt|locale"
    r"|collator|msgfmt|intl)_\w+",
    "ldap": r"ldap_\w+",
    "mbstring": r"mb_\w+",
    "memcached": r"Memcached?(Exception|_\w+)?",
    "mysqli": r"mysqli\w*",
    "openssl": r"openssl\w+",
    "pcntl": r"pcntl_\w+|SIG[A-Z12_]{3,5}",
    "pgsql": r"pg_\w+|PGSQL_\w+",
    "phar": r"Phar\w*",
    "posix": r"posix_\w+",
    "redis": r"Redis(Cluster|Exception|Array)?",
    "simplexml": r"SimpleXML\w+",
    "soap": r"Soap\w+|WSDL_\w+|is_soap_fault",
    "sockets": r"socket_\w+|(AF|SOCK|SOL|SO)_\w+",
    "sodium": r"Sodium\w+",
    "sqlite3": r"SQLite3\w*",
    "tidy": r"tidy(_\w+)?",
    "xml": r"xml_\w+",
    "xmlreader": r"XMLReader",
    "xmlwriter": r"XMLWriter\w*",
    "xsl": r"XSLTProcessor",
    "zend opcache": r"opcache_\w+",
    "zip": r"ZipArchive|zip_\w+",
    "zlib": r"gz[a-z]+|zlib_\w+|(de|in)flate_\w+",
}
# These depend on how PHP was built or started, or on extensions that few hosts have.
_NEVER_CERTAIN = re.compile(
    r"(apache|fastcgi|litespeed|sapi_windows|xdebug|newrelic|wincache|xcache|zend|ssh2|yaml|igbinary"
    r"|msgpack|brotli|zstd|geoip|mcrypt|sqlsrv|oci|odbc|readline|shmop|shm|sem|mailparse|gnupg"
    r"|xmlrpc|uuid|pspell|enchant|snmp|tideways|xhprof|PASSWORD_ARGON2|PHP_WINDOWS)_\w+"
    r"|getallheaders|virtual|dl|cli_[gs]et_process_title|STD(IN|OUT|ERR)|GLOB_BRACE|PASSWORD_ARGON2\w+"
    r"|image(createfrom)?(jpeg|png|webp|avif|xpm)|image(ttf|ft)(text|bbox)|mb_split|mb_ereg\w*"
    r"|mysqli_(stmt_get_result|fetch_all)|(MongoDB|Ds|Swoole|Relay|Pdo|Dom)\\.+",
    re.I,
)
_WP_CLI = re.compile(r"WP_CLI(\\.+|_\w+)?|cli\\.+", re.I)
_WOOCOMMERCE = re.compile(
    r"wc|wcs?_\w+|(get_)?woocommerce\w*|Automattic\\WooCommerce\\.+|ActionScheduler\w*|as_\w+_actions?"
    r"|is_(product|cart|checkout|shop|woocommerce|account_page|wc_|order_received)\w*",
    re.I,
)


def is_of_absent_extension(name: str, loaded: Sequence[str]) -> bool:
    return bool(_NEVER_CERTAIN.fullmatch(name)) or any(
        extension not in loaded and re.fullmatch(names, name, re.I)
        for extension, names in _EXTENSIONS.items()
    )


def is_wp_clis(name: str) -> bool:
    return bool(_WP_CLI.fullmatch(name))


def is_woocommerces(name: str) -> bool:
    return bool(_WOOCOMMERCE.fullmatch(name))
