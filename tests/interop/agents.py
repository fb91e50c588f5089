"""Points each real agent at the mock model. Each function returns the arguments that the agent then needs."""


def claude(home, url):
    quiet = (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_AUTOUPDATER",
    )
    home.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_MAX_RETRIES": "1"}
    home.env |= dict.fromkeys(quiet, "1")
    return []


def codex(home, url):
    home.env["MOCK_API_KEY"] = "dummy"
    home.write(
        ".codex/config.toml",
        f"""model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", metrics_exporter = "none" }}
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 1
""",
    )
    return []


def gemini(home, url):
    home.env |= {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 2},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    home.write(".gemini/settings.json", settings)
    return ["--model", "gemini-2.5-pro"]


def pi(home, url):
    home.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
    model = {"id": "mock-model", "cost": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 0}}
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [model]}
    home.write(".pi/agent/models.json", {"providers": {"mock": provider}})
    home.write(
        ".pi/agent/settings.json", {"enableAnalytics": False, "retry": {"maxRetries": 1, "baseDelayMs": 200}}
    )
    return ["--no-session", "--provider", "mock", "--model", "mock-model"]


def opencode(home, url, **settings):
    """It has no protocol of its own, so this returns its whole command, for `acp`."""
    quiet = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    home.env |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in quiet}
    model = {
        "cost": {"input": 3, "output": 15, "cache_read": 0.3},
        "limit": {"context": 200_000, "output": 8_000},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"mock-model": model},
    }
    config = {
        "provider": {"mock": provider},
        "enabled_providers": ["mock"],
        "model": "mock/mock-model",
        "permission": {"bash": "ask", "edit": "ask"},
    }
    home.write(".config/opencode/opencode.json", config | settings)
    return ["opencode", "acp"]
