// Decodes one frame, and links the client if the package has it.
#include <lbstream/decoder.hpp>

#include <iostream>

int main() {
#ifdef LB_STREAM_HAS_CLIENT
    lb_client_free(lb_client_new(nullptr));
#endif
    lbstream::AgentDecoder decoder(lbstream::Dialect::OpenaiChat);
    std::string answer;
    for (const auto &item : decoder.feed("data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n")) {
        if (item->text_delta) answer += item->text_delta->delta;
    }
    std::cout << answer << " from lbstream " << lb_stream_version() << '\n';
    return answer == "Hello" ? 0 : 1;
}
