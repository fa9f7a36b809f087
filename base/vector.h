// 3D vectors and affine transforms, in single and double precision.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace rayfuzz {

template <class T>
struct Vector {
    T x{}, y{}, z{};

    constexpr T& operator[](std::size_t axis) { return this->*members[axis]; }
    constexpr const T& operator[](std::size_t axis) const { return this->*members[axis]; }

    template <class U>
    constexpr Vector<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }

    friend constexpr Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Vector operator*(Vector a, T s) { return {a.x * s, a.y * s, a.z * s}; }
    friend constexpr bool operator==(const Vector&, const Vector&) = default;

private:
    static constexpr std::array members = {&Vector::x, &Vector::y, &Vector::z};
};

using Vec3 = Vector<float>;
using DVec3 = Vector<double>;

template <class T>
constexpr T dot(Vector<T> a, Vector<T> b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
constexpr Vector<T> cross(Vector<T> a, Vector<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
constexpr Vector<T> min(Vector<T> a, Vector<T> b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

template <class T>
constexpr Vector<T> max(Vector<T> a, Vector<T> b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

template <class T>
Vector<T> abs_components(Vector<T> v) {
    return {std::abs(v.x), std::abs(v.y), std::abs(v.z)};
}

template <class T>
constexpr Vector<T> multiply_components(Vector<T> a, Vector<T> b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

/// Returns the cross product with its subtractions replaced by additions. For nonnegative `a` and `b`, it bounds each
/// component of the cross product of any vectors whose components are no larger in magnitude.
template <class T>
constexpr Vector<T> bound_cross(Vector<T> a, Vector<T> b) {
    return {a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z, a.x * b.y + a.y * b.x};
}

/// Returns the largest absolute component of `v`.
template <class T>
T get_max_norm(Vector<T> v) {
    return std::max(std::max(std::abs(v.x), std::abs(v.y)), std::abs(v.z));
}

template <class T>
bool is_finite(Vector<T> v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

template <class T>
bool has_nan(Vector<T> v) {
    return std::isnan(v.x) || std::isnan(v.y) || std::isnan(v.z);
}

template <class T>
struct Affine {
    std::array<Vector<T>, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Vector<T> translation;

    template <class U>
    constexpr Affine<U> as() const {
        return {{rows[0].template as<U>(), rows[1].template as<U>(), rows[2].template as<U>()},
                translation.template as<U>()};
    }

    constexpr Vector<T> direction(Vector<T> v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
    constexpr Vector<T> point(Vector<T> v) const { return direction(v) + translation; }
    constexpr T determinant() const { return dot(rows[0], cross(rows[1], rows[2])); }

    /// Returns column `c`. Column 3 is the translation.
    constexpr Vector<T> column(std::size_t c) const {
        return c == 3 ? translation : Vector<T>{rows[0][c], rows[1][c], rows[2][c]};
    }

    /// Returns the 3x4 row-major layout that D3D12, Vulkan and Embree use.
    constexpr std::array<std::array<T, 4>, 3> row_major() const {
        const auto row = [&](std::size_t r) { return std::array{rows[r].x, rows[r].y, rows[r].z, translation[r]}; };
        return {row(0), row(1), row(2)};
    }

    constexpr Affine inverse() const {
        const T scale = 1 / determinant();
        const Affine columns{
            {cross(rows[1], rows[2]) * scale, cross(rows[2], rows[0]) * scale, cross(rows[0], rows[1]) * scale}, {}};
        Affine result{{columns.column(0), columns.column(1), columns.column(2)}, {}};
        result.translation = Vector<T>{} - result.direction(translation);
        return result;
    }

    friend constexpr bool operator==(const Affine&, const Affine&) = default;
};

using Transform = Affine<float>;
using DTransform = Affine<double>;

template <class T>
Affine<T> abs_components(const Affine<T>& m) {
    return {{abs_components(m.rows[0]), abs_components(m.rows[1]), abs_components(m.rows[2])},
            abs_components(m.translation)};
}

/// Returns the maximum norm of the 3x3 part of `m`, which is its largest absolute row sum.
template <class T>
T get_max_row_sum(const Affine<T>& m) {
    return get_max_norm(abs_components(m).direction({1, 1, 1}));
}

/// Returns the sum of the absolute values of the six terms of the determinant.
template <class T>
T bound_determinant(const Affine<T>& m) {
    const auto [x, y, z] = abs_components(m).rows;
    return dot(x, bound_cross(y, z));
}

inline bool has_nan(const Transform& m) {
    return has_nan(m.rows[0]) || has_nan(m.rows[1]) || has_nan(m.rows[2]) || has_nan(m.translation);
}

/// Returns whether the 3x3 part of `m` has no inverse. The determinant of a singular matrix can be nonzero by rounding,
/// so it is compared with its own error bound. A matrix with an infinite or NaN element counts as singular.
inline bool is_singular(const Transform& m) {
    return !(std::abs(m.as<double>().determinant()) > 0x1p-50 * bound_determinant(m.as<double>()));
}

}  // namespace rayfuzz
