"""The texts that X-CLIP compares a shot with. Changing them changes the actions analyser."""

GENRES = [
    "Action",
    "Adventure",
    "Animation",
    "Comedy",
    "Crime",
    "Documentary",
    "Drama",
    "Family",
    "Fantasy",
    "History",
    "Horror",
    "Music",
    "Mystery",
    "Romance",
    "Science Fiction",
    "Thriller",
    "War",
    "Western",
]

CARDS = [
    "a title card with text",
    "white text on a black background",
    "words on a plain background",
    "a film studio logo",
    "a company logo",
    "the title of a movie in large letters",
    "a screen of credits",
    "a green movie rating notice",
]

SCENES = [
    "a scene from a movie",
    "a dark scene from a movie",
    "a scene from an animated movie",
    "a cartoon character",
    "a close-up of a face",
    "a photo of a person",
    "a photo of people in a room",
    "a photo of a street",
    "a photo of a landscape",
    "a photo of an animal",
    "a photo of a vehicle",
    "a photo of an object",
    "a spaceship in space",
    "an explosion",
    "a blurry photo",
]


def for_genre(genre: str) -> list[str]:
    name = genre.lower()
    article = "an" if name[0] in "aeiou" else "a"
    return [
        f"a scene from {article} {name} movie",
        f"a still from {article} {name} film",
        f"the trailer of {article} {name} movie",
    ]
