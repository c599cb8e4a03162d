//! The one table of services. It has no models, context sizes or prices, which would go stale.

use crate::dialect::Dialect;
use crate::history::Habits;

#[derive(Clone, Copy)]
pub(super) struct Service {
    pub name: &'static str,
    pub dialect: Dialect,
    pub layout: Layout,
    /// "" where it depends on the account. `{region}` stands for the cloud's region.
    pub url: &'static str,
    /// Of these variables, the first that is set counts.
    pub url_variables: &'static [&'static str],
    pub key_variables: &'static [&'static str],
    /// It holds a token, which goes as a bearer's whatever the key's header is.
    pub token_variable: &'static str,
    pub key_header: &'static str,
    pub habits: Habits,
}

/// How a service's URLs depart from those of its format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Usual,
    /// Its URL's variable may hold only the host.
    HostInVariable,
    /// Its list of models is paged by an offset.
    OpenRouter,
    Azure,
    Vertex,
}

/// A key in this header has "Bearer" in front.
pub(super) const AUTHORIZATION: &str = "authorization";

const OLD_LIMIT: Habits = Habits { has_old_token_limit: true, ..Habits::NONE };

const ALTERNATION: Habits = Habits { needs_alternation: true, ..Habits::NONE };
const LOCAL: Habits = Habits { needs_alternation: true, ..OLD_LIMIT };

/// The row of a service that speaks this format and has no habits.
pub(super) const fn plain(dialect: Dialect) -> Service {
    let key_header = match dialect {
        Dialect::Anthropic => "x-api-key",
        Dialect::Gemini => "x-goog-api-key",
        _ => AUTHORIZATION,
    };
    Service {
        name: "",
        dialect,
        layout: Layout::Usual,
        url: "",
        url_variables: &[],
        key_variables: &[],
        token_variable: "",
        key_header,
        habits: Habits::NONE,
    }
}

const fn imitator(name: &'static str, url: &'static str, key_variables: &'static [&'static str]) -> Service {
    Service { name, url, key_variables, ..plain(Dialect::OpenaiChat) }
}

const OPENAI: Service = Service {
    url_variables: &["OPENAI_BASE_URL"],
    ..imitator("openai-chat", "https://api.openai.com/v1", &["OPENAI_API_KEY"])
};

pub(super) const SERVICES: [Service; 17] = [
    Service {
        name: "anthropic",
        url: "https://api.anthropic.com",
        url_variables: &["ANTHROPIC_BASE_URL"],
        key_variables: &["ANTHROPIC_API_KEY"],
        token_variable: "ANTHROPIC_AUTH_TOKEN",
        ..plain(Dialect::Anthropic)
    },
    Service { name: "openai", dialect: Dialect::OpenaiResponses, ..OPENAI },
    OPENAI,
    Service {
        layout: Layout::Azure,
        url_variables: &["AZURE_OPENAI_ENDPOINT"],
        token_variable: "AZURE_OPENAI_AD_TOKEN",
        key_header: "api-key",
        ..imitator("azure", "", &["AZURE_OPENAI_API_KEY"])
    },
    Service {
        name: "gemini",
        url: "https://generativelanguage.googleapis.com",
        url_variables: &["GOOGLE_GEMINI_BASE_URL"],
        key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
        ..plain(Dialect::Gemini)
    },
    Service {
        name: "vertex",
        layout: Layout::Vertex,
        url: "https://{region}-aiplatform.googleapis.com",
        url_variables: &["GOOGLE_VERTEX_BASE_URL"],
        key_header: AUTHORIZATION,
        habits: Habits { refuses_call_ids: true, lacks_mixed_tools: true, ..Habits::NONE },
        ..plain(Dialect::Gemini)
    },
    Service {
        name: "ollama",
        url: "http://127.0.0.1:11434",
        url_variables: &["OLLAMA_HOST"],
        key_variables: &["OLLAMA_API_KEY"],
        habits: ALTERNATION,
        ..plain(Dialect::Ollama)
    },
    Service {
        name: "bedrock",
        url: "https://bedrock-runtime.{region}.amazonaws.com",
        url_variables: &["AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"],
        key_variables: &["AWS_BEARER_TOKEN_BEDROCK"],
        ..plain(Dialect::Bedrock)
    },
    Service {
        layout: Layout::OpenRouter,
        ..imitator("openrouter", "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"])
    },
    Service {
        layout: Layout::HostInVariable,
        url_variables: &["GROQ_BASE_URL"],
        habits: Habits { refuses_stream_options: true, ..Habits::NONE },
        ..imitator("groq", "https://api.groq.com/openai/v1", &["GROQ_API_KEY"])
    },
    Service {
        habits: Habits { needs_reasoning_member: true, lacks_output_schema: true, ..OLD_LIMIT },
        ..imitator("deepseek", "https://api.deepseek.com", &["DEEPSEEK_API_KEY"])
    },
    Service {
        habits: Habits { refuses_stream_options: true, has_short_ids: true, needs_alternation: true, ..OLD_LIMIT },
        ..imitator("mistral", "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"])
    },
    imitator("xai", "https://api.x.ai/v1", &["XAI_API_KEY"]),
    Service {
        layout: Layout::HostInVariable,
        url_variables: &["TOGETHER_BASE_URL"],
        habits: Habits { refuses_stream_options: true, ..OLD_LIMIT },
        ..imitator("together", "https://api.together.ai/v1", &["TOGETHER_API_KEY"])
    },
    Service { habits: LOCAL, ..imitator("llama.cpp", "http://127.0.0.1:8080/v1", &[]) },
    Service { habits: LOCAL, ..imitator("lm-studio", "http://127.0.0.1:1234/v1", &[]) },
    Service { habits: ALTERNATION, ..imitator("vllm", "http://127.0.0.1:8000/v1", &[]) },
];
