//! Asks the API server what a service account may do.

use serde_json::{Value, json};

use super::Api;
use super::api::Result;
use crate::api::Resource;

pub fn user_name(namespace: &str, account: &str) -> String {
    format!("system:serviceaccount:{namespace}:{account}")
}

/// `attributes` are the `resourceAttributes` of a SubjectAccessReview.
pub async fn account_may(api: &Api, namespace: &str, account: &str, attributes: &Value) -> Result<bool> {
    let review = json!({"spec": {
        "user": user_name(namespace, account),
        "groups": ["system:serviceaccounts", format!("system:serviceaccounts:{namespace}"), "system:authenticated"],
        "resourceAttributes": attributes,
    }});
    let reviews = Resource::known("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews");
    Ok(api.create(&reviews.everywhere(), &review).await?["status"]["allowed"] == true)
}
