"""Names for drawn issues: two people plan an event. No option sounds better than another."""

from parley_protocol.bargain import Issues

_TOPICS = {
    "City": "Athens Berlin Cairo Dublin Edinburgh Florence Geneva Helsinki Istanbul Jakarta "
    "Kyoto Lisbon Madrid Nairobi Oslo Prague Quito Riga Seoul Tunis",
    "Colour": "Amber Blue Crimson Denim Emerald Fuchsia Green Hazel Indigo Jade "
    "Khaki Lilac Maroon Navy Orange Pink Red Silver Teal Violet",
    "Dinner": "Biryani Burritos Couscous Curry Dumplings Falafel Goulash Kebabs Lasagne Moussaka "
    "Noodles Paella Pizza Ramen Risotto Salad Stew Sushi Tacos Tapas",
    "Flowers": "Asters Begonias Crocuses Daisies Freesias Geraniums Heather Irises Jasmine Lavender "
    "Lilies Marigolds Orchids Pansies Peonies Poppies Roses Sunflowers Tulips Violets",
    "Music": "Blues Classical Country Disco Flamenco Folk Funk Gospel Jazz Opera "
    "Polka Pop Punk Reggae Rock Salsa Samba Soul Swing Tango",
    "Outing": "Archery Bowling Canoeing Cinema Climbing Cycling Dancing Fishing Golf Hiking "
    "Karaoke Museum Picnic Pottery Riding Sailing Skating Swimming Tennis Theatre",
    "Pudding": "Baklava Brownies Cheesecake Crumble Custard Doughnuts Eclairs Flan Fudge Gelato "
    "Jelly Meringue Mousse Pancakes Pavlova Sorbet Strudel Tiramisu Trifle Waffles",
    "Speaker": "Actor Astronomer Baker Beekeeper Chemist Diver Engineer Farmer Geologist Historian "
    "Inventor Judge Linguist Magician Novelist Painter Pilot Poet Sculptor Vet",
    "Theme": "Autumn Carnival Circus Desert Fables Forest Harvest Islands Jungle Knights "
    "Lanterns Masks Mountains Ocean Pirates Railways Robots Space Spring Winter",
    "Venue": "Aquarium Barn Boat Castle Courtyard Farm Gallery Garden Hall Hotel "
    "Library Lighthouse Marquee Mill Orchard Pier Rooftop Studio Vineyard Warehouse",
}


def named_issues(sizes: list[int]) -> Issues:
    """With these numbers of options. Past ten issues, the event has a second day."""
    topics = [(f"{name}{day}", options) for day in ("", " on day 2") for name, options in _TOPICS.items()]
    return {name: tuple(options.split()[:size]) for (name, options), size in zip(topics, sizes, strict=False)}
