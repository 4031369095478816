# For .gitlab-ci.yml, with an image that has triage. GITLAB_TOKEN is a masked variable that holds an
# access token with the scope "api".
check:
  timeout: 45 minutes
  variables:
    LIMIT: 30m
  script:
    - rm -f job.case
    - env -u GITLAB_TOKEN triage run --timeout "$LIMIT" --db job.case -- make check
  after_script:
    - triage --fail-on never --format junit -o triage.xml job.case
    - triage --fail-on never --format html -o triage.html job.case
    - if [ -n "$CI_MERGE_REQUEST_IID" ]; then triage post --gitlab job.case; fi
  artifacts:
    when: always
    paths: [job.case, triage.html]
    reports:
      junit: triage.xml
