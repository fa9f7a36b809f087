#!/usr/bin/env python3
"""A small ray tracer that speaks rayfuzz's runner protocol: rayfuzz fuzz --target exec:examples/runner.py"""
import json
import math
import sys
from typing import Any, Optional

Json = dict[str, Any]
Vector = list[float]

# rayfuzz sends only what is listed here, besides plain triangles and boxes.
HELLO: Json = {
    "protocol": 1,
    "device": "example runner",
    "watertight": False,
    "features": ["force_opaque", "force_non_opaque", "accept_first_hit", "skip_closest_hit", "cull_back", "cull_front",
                 "cull_opaque", "cull_non_opaque", "skip_triangles", "skip_procedural", "instance_cull_disable",
                 "instance_counterclockwise", "instance_force_opaque", "instance_force_non_opaque", "no_duplicate",
                 "masks", "end_search", "several_reports", "report_hit_kind", "null_instance", "tmin", "tmax"],
}


def minus(a: Vector, b: Vector) -> Vector:
    return [x - y for x, y in zip(a, b)]


def volume(a: Vector, b: Vector, c: Vector) -> float:
    return sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3))


def meet_triangle(ray: Json, corners: list[Vector]) -> Optional[tuple[float, bool]]:
    """Returns t, and whether the triangle looks clockwise."""
    a, b, c = (minus(corner, ray["origin"]) for corner in corners)
    edges = [volume(ray["direction"], p, q) for p, q in ((a, b), (b, c), (c, a))]
    if min(edges) < 0 < max(edges) or sum(edges) == 0:
        return None
    return volume(a, b, c) / sum(edges), sum(edges) < 0


def meet_box(ray: Json, box: Json) -> Optional[tuple[float, float]]:
    enter, leave = -math.inf, math.inf
    for low, high, step in zip(minus(box["min"], ray["origin"]), minus(box["max"], ray["origin"]), ray["direction"]):
        if step != 0:
            near, far = sorted((low / step, high / step))
            enter, leave = max(enter, near), min(leave, far)
        elif not low <= 0 <= high:
            return None
    return (enter, leave) if enter <= leave else None


def trace(case: Json, ray: Json) -> list[Json]:
    flags: list[str] = ray.get("flags", [])
    tmin, tmax = float(ray.get("tmin", 0)), float(ray.get("tmax", "inf"))
    events: list[Json] = []
    committed: Optional[Json] = None

    def final() -> list[Json]:
        if committed is None:
            return events + [{"shader": "miss"}]
        return events + ([] if "SKIP_CLOSEST_HIT_SHADER" in flags else [{"shader": "closest_hit", **committed}])

    for i, instance in enumerate(case["instances"]):
        if instance["blas"] is None or not instance.get("mask", 255) & ray.get("mask", 255):
            continue
        own: list[str] = instance.get("flags", [])
        for g, geometry in enumerate(case["blas"][instance["blas"]]["geometries"]):
            opaque = "OPAQUE" in geometry.get("flags", [])
            for forcing in (own, flags):
                opaque = "FORCE_OPAQUE" in forcing or (opaque and "FORCE_NON_OPAQUE" not in forcing)
            skip = "SKIP_TRIANGLES" if "triangles" in geometry else "SKIP_PROCEDURAL_PRIMITIVES"
            if skip in flags or ("CULL_OPAQUE" if opaque else "CULL_NON_OPAQUE") in flags:
                continue
            for p, primitive in enumerate(geometry.get("triangles") or geometry.get("aabbs", [])):
                place = {"instance": i, "geometry": g, "primitive": p}
                script = geometry.get("any_hit", "accept")
                script = script if isinstance(script, str) else script[p]
                offers: list[tuple[float, int, str]] = []
                if "aabbs" in geometry and (passage := meet_box(ray, primitive)):
                    events.append({"shader": "intersection", **place})
                    for report in primitive.get("reports", []):
                        t = report["t"] if "t" in report else passage[0] + report["along"] * (passage[1] - passage[0])
                        offers.append((t, report.get("hit_kind", 0), report.get("any_hit", script)))
                elif "triangles" in geometry and (hit := meet_triangle(ray, primitive)) and tmin < hit[0] < tmax:
                    front = hit[1] != ("TRIANGLE_FRONT_COUNTERCLOCKWISE" in own)
                    if "TRIANGLE_CULL_DISABLE" in own or f"CULL_{'FRONT' if front else 'BACK'}_FACING_TRIANGLES" not in flags:
                        offers.append((hit[0], 254 if front else 255, script))
                for t, hit_kind, verdict in offers:
                    if not tmin <= t <= tmax:
                        continue
                    if not opaque:
                        events.append({"shader": "any_hit", **place, "t": t, "hit_kind": hit_kind})
                    if opaque or verdict != "ignore":
                        committed, tmax = {**place, "t": t, "hit_kind": hit_kind}, t
                        if "ACCEPT_FIRST_HIT_AND_END_SEARCH" in flags or (verdict == "end_search" and not opaque):
                            return final()
    return final()


if __name__ == "__main__":
    print(json.dumps(HELLO), flush=True)
    for line in sys.stdin:
        traces = [{"rays": [{"events": trace(case, ray)} for ray in case["rays"]]} for case in json.loads(line)["cases"]]
        print(json.dumps({"traces": traces}), flush=True)
