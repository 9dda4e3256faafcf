"""The built-in vocabulary. A request's own `aliases` add to it."""

ALIASES: dict[str, tuple[str, ...]] = {
    "air conditioning": ("ac", "a/c", "aircon", "air con", "air conditioned", "air conditioner", "ac room"),
    "beach": ("seaside", "beachfront", "beachside"),
    "camping": ("camp", "campsite", "campground", "tent"),
    "childcare": ("child care", "daycare", "creche", "crèche", "babysitting"),
    "dorm": ("dormitory",),
    "flat": ("apartment",),
    "flight": ("plane", "flying", "fly", "air travel"),
    "gym": ("fitness centre", "fitness center"),
    "halal": ("halal food", "halal meal"),
    "hiking": ("hike", "trek", "trekking"),
    "hot water": ("geyser",),
    "kid": ("child", "children"),
    "kitchen": ("kitchenette",),
    "lift": ("elevator",),
    "metro": ("subway",),
    "mould": ("mold",),
    "near": ("close to", "next to"),
    "parking": ("car park",),
    "pool": ("swimming pool", "pool access"),
    "smoking": ("smoke", "smoker", "smoking room"),
    "train": ("rail", "railway"),
    "tv": ("television",),
    "vegan": ("vegan food", "vegan meal"),
    "vegetarian": ("veg", "veggie", "veg food", "veg meal", "vegetarian food", "vegetarian meal"),
    "washing machine": ("washer",),
    "wheelchair access": ("wheelchair accessible", "wheelchair friendly"),
    "wifi": ("wi-fi", "wireless internet", "internet", "internet access"),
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
