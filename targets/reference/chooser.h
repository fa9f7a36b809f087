// The reference traverser asks a chooser wherever the specification permits more than one behaviour.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rayfuzz::reference {

/// Identifies a decision by the distance that it concerns. So identical rays make identical decisions, and removing one
/// primitive from a case does not change the decisions for the others.
using Key = std::uint32_t;

/// One enumeration of a primitive.
struct Visit {
    Key key = 0;
    std::uint32_t candidate_index = 0;
};

class Chooser {
public:
    virtual ~Chooser() = default;

    /// Returns whether to use an optional behaviour. A random chooser uses it with probability 1 / `period`.
    virtual bool choose_option(Key key, std::uint32_t period) = 0;
    /// Returns the number of additional times that a primitive is enumerated.
    virtual std::uint32_t choose_repeat_count(Key key) = 0;
    /// Moves the visit to make next to `visits[index]`. It is called with `index` = 0, 1, 2 and so on.
    virtual void choose_next_visit(std::span<Visit> visits, std::size_t index) = 0;
};

class RandomChooser final : public Chooser {
public:
    explicit RandomChooser(std::uint32_t seed) : seed_(seed) {}

    bool choose_option(Key key, std::uint32_t period) override {
        return (std::uint64_t{hash_key(~key)} * period) >> 32 == 0;
    }
    std::uint32_t choose_repeat_count(Key key) override { return choose_option(key, 5) ? 1 : 0; }
    void choose_next_visit(std::span<Visit> visits, std::size_t index) override;

private:
    std::uint32_t hash_key(Key key) const;

    std::uint32_t seed_;
};

/// Enumerates every sequence of decisions, one for each run of the traverser.
class ExhaustiveChooser final : public Chooser {
public:
    /// `max_repeat_count` limits the sum of the repeat counts in one run.
    explicit ExhaustiveChooser(std::uint32_t max_repeat_count) : max_repeat_count_(max_repeat_count) {}

    bool choose_option(Key /*key*/, std::uint32_t /*period*/) override { return choose_index(2) == 1; }
    std::uint32_t choose_repeat_count(Key key) override;
    void choose_next_visit(std::span<Visit> visits, std::size_t index) override;

    /// Advances to the next sequence. Returns false after the last one.
    bool advance();

private:
    struct Decision {
        std::uint32_t index, option_count;
    };

    std::uint32_t choose_index(std::uint32_t option_count);

    std::uint32_t max_repeat_count_;
    std::uint32_t repeat_count_ = 0;
    std::vector<Decision> path_;
    std::size_t depth_ = 0;
};

}  // namespace rayfuzz::reference
