from pathlib import Path

HERE = Path(__file__).parent
SECRET_KEY = "field-trial-only"
DEBUG = True
ROOT_URLCONF = "urls"
INSTALLED_APPS = [
    "museum",
    *(f"wagtail.{name}" for name in ["contrib.redirects", "sites", "users", "snippets", "documents", "images", "search", "admin"]),
    "wagtail", "modelcluster", "taggit", "django_filters",
    *(f"django.contrib.{name}" for name in ["auth", "contenttypes", "sessions", "messages", "staticfiles"]),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]}}]
# The editor saves, previews and pings at once, and SQLite only queues writers that announce themselves.
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HERE / "db.sqlite3",
                         "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20}}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
MEDIA_ROOT = HERE / "media"
SESSION_COOKIE_NAME = "museum_session"
WAGTAIL_SITE_NAME = "Fernhollow Museum"
WAGTAILADMIN_BASE_URL = "http://127.0.0.1:8809"
# Either would have the browser call another host.
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
