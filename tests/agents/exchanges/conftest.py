from tests.model_servers.fixtures import model

__all__ = ["model"]
