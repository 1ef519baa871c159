"""Clients for Kafka and Redis. Addresses, TLS and passwords are applied here and nowhere else."""

import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import kafka
import kafka.errors
import redis

from aqalert.handshake import CONNECT_SECONDS, require_broker
from aqalert.repeats import quiet_retries
from aqalert.settings import Settings
from aqmodel.errors import AqalertError

MAX_EVENT_BYTES = 64 * 2**20
"""A region's forecast is one record, of about 2 kB a station before compression."""
_IMPATIENT_SECONDS = 3
"""Less than a readiness probe waits."""
_REFUSING_SECONDS = 2


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    """It verifies the broker's certificate and name, against the system's authorities unless a file names others."""
    if "SSL" not in settings.kafka_security:
        if settings.kafka_ca_file:
            raise AqalertError("kafka_ca_file is set but TLS is off: set kafka_security to SSL or SASL_SSL")
        return None
    try:
        return ssl.create_default_context(cafile=settings.kafka_ca_file)
    except OSError as error:
        raise AqalertError(f"cannot read kafka_ca_file {settings.kafka_ca_file}: {error}") from None


def kafka_options(settings: Settings) -> dict[str, Any]:
    """Arguments that kafka-python and aiokafka share. The first call tries them, and names any problem."""
    options: dict[str, Any] = {
        "bootstrap_servers": settings.kafka,
        "security_protocol": settings.kafka_security,
        "ssl_context": tls_context(settings),
    }
    if "SASL" in settings.kafka_security:
        if not settings.kafka_username or not settings.kafka_password:
            raise AqalertError(f"kafka_security {settings.kafka_security} needs kafka_username and kafka_password")
        options |= {
            "sasl_mechanism": settings.kafka_mechanism,
            "sasl_plain_username": settings.kafka_username,
            "sasl_plain_password": settings.kafka_password.get_secret_value(),
        }
    elif settings.kafka_password:
        raise AqalertError("kafka_password is set but SASL is off: set kafka_security to SASL_SSL or SASL_PLAINTEXT")
    quiet_retries()
    if not settings.kafka_embedded:
        require_broker(options)
    return options


@contextmanager
def _kafka_client(kind: Any, settings: Settings, **options: Any) -> Iterator[Any]:
    if settings.kafka_embedded:
        options["api_version"] = (2, 3)
    try:
        client = kind(**kafka_options(settings), **options)
        try:
            yield client
        finally:
            client.close()
    except kafka.errors.KafkaError as error:
        raise AqalertError(f"Kafka at {settings.kafka}: {error}") from error


def producer(settings: Settings) -> Any:
    """A kafka-python producer for a `with` block, which turns Kafka's errors into one line."""
    options = {"acks": "all", "compression_type": "lz4", "linger_ms": 20, "batch_size": 2**18}
    return _kafka_client(kafka.KafkaProducer, settings, max_request_size=MAX_EVENT_BYTES, **options)


def consumer(settings: Settings, **options: Any) -> Any:
    """A kafka-python consumer for a `with` block. It commits nothing by itself."""
    return _kafka_client(kafka.KafkaConsumer, settings, enable_auto_commit=False, **options)


def admin(settings: Settings) -> Any:
    return _kafka_client(kafka.KafkaAdminClient, settings)


def _redis_url(settings: Settings) -> str:
    """A `/`, `?`, `#` or `[` in a password makes part of it look like the address, which an error would quote."""
    url = settings.redis.get_secret_value()
    with suppress(ValueError):
        if urlsplit(url).netloc.count("@") == url.count("@"):
            return url
    raise AqalertError("the Redis URL cannot be read: percent-encode its password, or give it as redis_password")


class _ImpatientRedis(redis.Redis):
    """While the server is silent it fails at once, or requests that queue for a thread would each wait in turn."""

    _refusing_until = _answered_at = 0.0

    def execute_command(self, *args: Any, **options: Any) -> Any:
        if (began := time.monotonic()) < self._refusing_until:
            raise redis.TimeoutError("it has just failed to answer")
        try:
            answer = super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
        except redis.TimeoutError:
            # If another command was answered meanwhile, only this connection is dead.
            if self._answered_at < began:
                self._refusing_until = time.monotonic() + _REFUSING_SECONDS
            raise
        self._answered_at = time.monotonic()
        return answer


def connect_redis(settings: Settings, *, impatient: bool = False) -> redis.Redis:
    """`impatient` is for a server whose own clients are waiting."""
    url = _redis_url(settings)
    options: dict[str, Any] = {"socket_connect_timeout": CONNECT_SECONDS}
    if settings.redis_password:
        options["password"] = settings.redis_password.get_secret_value()
    if settings.redis_ca_file:
        if not url.startswith("rediss://"):
            raise AqalertError("redis_ca_file is set but TLS is off: begin the Redis URL with rediss://")
        options["ssl_ca_certs"] = str(settings.redis_ca_file)
    try:
        # A server that accepts and then says nothing must not get the patience that real work needs.
        with redis.Redis.from_url(url, socket_timeout=CONNECT_SECONDS, **options) as trial:
            trial.ping()
    except (redis.RedisError, ValueError, TypeError) as error:
        problem = "wrong or missing password" if isinstance(error, redis.AuthenticationError) else error
        raise AqalertError(f"Redis at {url.rpartition('@')[2].partition('?')[0]}: {problem}") from None
    if impatient:
        options["socket_connect_timeout"] = _IMPATIENT_SECONDS
        return _ImpatientRedis.from_url(url, socket_timeout=_IMPATIENT_SECONDS, **options)
    return redis.Redis.from_url(url, socket_timeout=60, **options)
