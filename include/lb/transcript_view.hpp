// What a transcript shows, as plain C++ values.
#ifndef LB_STREAM_TRANSCRIPT_VIEW_HPP
#define LB_STREAM_TRANSCRIPT_VIEW_HPP

#include "../agent_event.hpp"
#include "../types.hpp"
#include "generated/transcript.hpp"

#endif
