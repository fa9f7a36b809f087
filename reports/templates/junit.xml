<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rayfuzz" tests="{{ length(targets) + length(findings) }}" failures="{{ new }}" errors="{{ failed_target_count }}" time="{{ seconds }}">
  <testsuite name="rayfuzz {{ command }}" tests="{{ length(targets) + length(findings) }}" failures="{{ new }}" errors="{{ failed_target_count }}" skipped="{{ known }}" time="{{ seconds }}">
%% for target in targets
    <testcase classname="{{ target.name }}" name="checks rays">
%% if target.error != ""
      <error message="{{ target.error }}"/>
%% endif
      <system-out>{{ target.rays }} rays in {{ target.scenes }} scenes on {{ target.device }}, {{ target.driver }}</system-out>
    </testcase>
%% endfor
%% for finding in findings
    <testcase classname="{{ finding.target }}" name="{{ finding.id }}">
%% if finding.known
      <skipped message="Known: {{ finding.title }}.{% if finding.against == "shared" %} The reference build has it too.{% endif %} {{ finding.note }}"/>
%% else
      <failure type="{{ finding.rule }}" message="{% if finding.state == "regression" %}Regression: {% endif %}{{ finding.title }}{% if finding.flaky %} (flaky){% endif %}">{{ finding.message }}
%% for frame in finding.stack
  at {{ frame }}
%% endfor
Report: findings/{{ finding.id }}/report.md</failure>
%% endif
    </testcase>
%% endfor
  </testsuite>
</testsuites>
