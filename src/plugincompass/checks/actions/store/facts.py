"""What the plugin has added to the store, and what an order holds, as WooCommerce tells it."""

from plugincompass.checks.site.request import Request
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Callback, ProbeData

_ASKING = Request("/", follow=False)


class Method(Callback):
    """A gateway or a shipping method."""

    id: str
    # The option that holds its settings.
    option: str
    supports: list[str]
    # The keys of its text settings that have no value.
    empty_settings: list[str]
    payment: Callback


class BlockType(Callback):
    """What brings a gateway to the block checkout."""

    id: str
    is_active: bool
    # The JSON that it hands to its script.
    data: str


class BlockField(ProbeData):
    id: str
    label: str
    type: str
    in_address: bool
    is_required: bool
    options: list[str]
    attributes: dict[str, str]


class Store(ProbeData):
    is_there: bool = True
    # 0 if the store could not be asked.
    product: int = 0
    gateways: list[Method] = []
    shipping_methods: list[Method] = []
    block_types: list[BlockType] = []
    block_fields: list[BlockField] = []
    # The features of WooCommerce that the plugin says it does not work with.
    incompatible: list[str] = []

    @property
    def refuses_hpos(self) -> bool:
        return "custom_order_tables" in self.incompatible

    @property
    def refuses_blocks(self) -> bool:
        return "cart_checkout_blocks" in self.incompatible

    def gateway(self, id: str) -> Method | None:
        return next((gateway for gateway in self.gateways if gateway.id == id), None)


class StoredOrder(ProbeData):
    status: str = ""
    key: str = ""
    is_hpos: bool = False
    # The keys in the order's own table, and those under its id in the table for posts.
    meta: list[str] = []
    post_meta: list[str] = []


async def ask_store(session: SiteSession) -> Store:
    """A plugin that crashes here does so at the checkout too, where it is judged."""
    page = await Step(session).request(_ASKING.with_call("store"))
    return page.reply(Store) or Store()


async def ask_order(session: SiteSession, id: str) -> StoredOrder:
    page = await Step(session).request(_ASKING.with_call("store", order=id))
    return page.reply(StoredOrder) or StoredOrder()
