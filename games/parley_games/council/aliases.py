"""The built-in vocabulary. A request's own `aliases` add to it."""

ALIASES: dict[str, tuple[str, ...]] = {
    "air conditioning": ("ac", "a/c", "aircon", "air con", "air conditioned", "air conditioner"),
    "beach": ("seaside", "beachfront", "beachside"),
    "camping": ("camp", "campsite", "campground", "tent"),
    "childcare": ("child care", "daycare", "creche", "crèche", "babysitting"),
    "dorm": ("dormitory",),
    "flat": ("apartment",),
    "flight": ("plane", "flying", "fly", "air travel"),
    "gym": ("fitness centre", "fitness center"),
    "hiking": ("hike", "trek", "trekking"),
    "hot water": ("geyser",),
    "kid": ("child", "children"),
    "kitchen": ("kitchenette",),
    "lift": ("elevator",),
    "metro": ("subway",),
    "mould": ("mold",),
    "near": ("close to", "next to"),
    "parking": ("car park",),
    "pool": ("swimming pool",),
    "smoking": ("smoke", "smoker"),
    "train": ("rail", "railway"),
    "tv": ("television",),
    "vegetarian": ("veg", "veggie"),
    "washing machine": ("washer",),
    "wheelchair access": ("wheelchair accessible", "wheelchair friendly"),
    "wifi": ("wi-fi", "wireless internet", "internet"),
}

KINDS: dict[str, tuple[str, ...]] = {
    "alcohol": ("beer", "wine", "cocktail"),
    "dairy": ("milk", "cheese"),
    "meat": ("beef", "pork", "chicken", "lamb", "mutton"),
    "nut": ("peanut", "almond", "cashew", "walnut", "hazelnut", "pistachio"),
    "pet": ("cat", "dog"),
    "seafood": ("fish", "shellfish", "prawn", "shrimp", "crab", "lobster", "oyster"),
    "shellfish": ("prawn", "shrimp", "crab", "lobster", "oyster"),
    "vegetarian": ("vegan",),
}
"""One way only: what has peanuts has nuts, but what has nuts need not have peanuts."""
