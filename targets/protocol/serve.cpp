#include "targets/protocol/serve.h"

#include <iostream>

#include "base/input_error.h"
#include "platform/core/standard_streams.h"
#include "targets/protocol/protocol.h"

namespace rayfuzz::protocol {
namespace {

std::string read_stdin(std::size_t size) {
    std::string bytes(size, '\0');
    if (!std::cin.read(bytes.data(), static_cast<std::streamsize>(size)))
        throw InputError("the input ends inside a message");
    return bytes;
}

}  // namespace

int serve(const std::function<std::unique_ptr<Target>()>& create_target) {
    std::FILE* out = redirect_stdout();
    const auto send = [&](const std::string& message) {
        std::fwrite(message.data(), 1, message.size(), out);
        std::fflush(out);
    };
    try {
        const std::unique_ptr<Target> target = create_target();
        send(write_hello(target->info()));
        std::vector<Trace> traces;
        for (std::string line; std::getline(std::cin, line);) {
            const Request request = read_request(line, read_stdin);
            for (const Case& scene : request.binary ? std::span<const Case>{} : request.cases) {
                if (const auto obstacle = target->info().capabilities.obstacle(scene)) throw InputError(*obstacle);
            }
            traces.resize(request.cases.size());
            target->run(request.cases, traces);
            send(write_reply(traces, target->take_statistics(), request.binary));
        }
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        send(write_error(error));
        return EXIT_FAILURE;
    }
}

}  // namespace rayfuzz::protocol
