//! Signing in and out, against a shop that each test starts for itself.

use std::time::Duration;

use shop::testing::{Client, Result, TestShop, sleep};

#[test]
fn a_wrong_password_is_refused() -> Result {
    let shop = TestShop::start()?;
    let client = Client::new(&shop).with_password("wrong");

    let page = client.post("/login").send()?;
    assert_eq!(page.status(), 401);

    Ok(())
}

#[test]
fn a_session_expires() -> Result {
    let shop = TestShop::start()?;
    let client = Client::signed_in(&shop, "guest")?;

    shop.advance_clock(Duration::from_secs(3_600));
    assert_eq!(client.get("/account").send()?.status(), 401);

    Ok(())
}

#[test]
fn redirects() -> Result {
    let shop = TestShop::start()?;
    let client = Client::new(&shop).with_user("guest");

    let page = client.post("/login").send()?;
    sleep(Duration::from_millis(200));
    assert_eq!(page.user(), Some("guest"));
    assert_eq!(page.path(), "/account");

    Ok(())
}
