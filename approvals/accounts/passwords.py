from django.utils.crypto import get_random_string


def generate_password() -> str:
    """79 random bits, in groups and without look-alike characters, since someone will copy it from a terminal."""
    return "-".join(get_random_string(4, "abcdefghjkmnpqrstuvwxyz23456789") for _ in range(4))
