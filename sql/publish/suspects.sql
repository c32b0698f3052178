-- The customers worth comparing column by column. Joining on a 64-bit digest takes a fraction of the memory.
-- Grain: one row per customer who is new, gone, or has a different label.
with new_labels as (
    select
        customer,
        hash(language, locale, confidence, runner_up, runner_up_confidence, basis, send_language) as digest
    from all_staged
),

old_labels as (
    select
        customer,
        hash(language, locale, confidence, runner_up, runner_up_confidence, basis, send_language) as digest
    from all_published
)

select coalesce(new_labels.customer, old_labels.customer) as customer
from new_labels
full outer join old_labels on new_labels.customer = old_labels.customer
where
    (new_labels.digest is distinct from old_labels.digest)
    and (new_labels.customer is not null or not getvariable('keep_missing'))
